"""Looking at Kettle files without running them: check, graph, report and convert."""
