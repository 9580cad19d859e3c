# The API fails within the second block of orders. The watermark must stay at the end of the first.
run: upload.kjb
databases:
  shop: {}
http:
  - { url: "*/customers", status: 204 }
  - { url: "*/orders", status: 204, times: 7 }
  - { url: "*/orders", status: 503 }
expect:
  error: The API refused a row of orders
snapshot:
  steps: false
  tables: false
