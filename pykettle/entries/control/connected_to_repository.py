from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError


@entry("CONNECTED_TO_REPOSITORY")
class ConnectedToRepository(Entry):
    """True if the run has a repository, or one of a given name. A file repository has no users, so any user passes."""

    checks_name: bool = setting("isspecificrep")
    repository: str = setting("repname", variables=True)
    checks_user: bool = setting("isspecificuser")
    user: str = setting("username", variables=True)

    def execute(self, result: Result) -> None:
        if not (repository := self.run.options.repository):
            raise KettleError("the run has no repository")
        if (self.checks_name and not self.repository) or (self.checks_user and not self.user):
            raise KettleError("it does not name the repository or the user to look for")
        if self.checks_name and repository.name != self.repository:
            raise KettleError(f"the run was not started with -rep={self.repository}")
        result.succeed()
