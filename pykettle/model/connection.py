"""A database connection as a Kettle file stores it."""

from pykettle.model.settings import Settings, setting


class ConnectionAttribute(Settings):
    code: str = setting("code")
    value: str = setting("attribute", variables=True)


class ConnectionDefinition(Settings):
    name: str = setting("name")
    type: str = setting("type")
    access: str = setting("access", default="Native")
    server: str = setting("server", variables=True)
    port: str = setting("port", variables=True)
    database: str = setting("database", variables=True)
    username: str = setting("username", variables=True)
    password: str = setting("password", variables=True, role="password")
    servername: str = setting("servername", variables=True)
    attributes: list[ConnectionAttribute] = setting("attributes/attribute")

    ignores = ("data_tablespace", "index_tablespace", "read_only")

    def attribute(self, code: str) -> str:
        return next((each.value for each in self.attributes if each.code == code), "")
