"""One module for each step, in folders by family. The registry finds them by their @step line."""
