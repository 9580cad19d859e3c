"""One module for each job entry, in folders by family. The registry finds them by their @entry line."""
