"""The tables in which jobs and transformations log their runs. Imported only by a run that has one."""
