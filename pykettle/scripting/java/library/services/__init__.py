"""What the classes in V8 ask of Python, through `J.ask`. Each function is handed the step or entry that runs them."""
