"""HTTP, mail and file transfer, as steps and entries share them."""
