"""Runs the Kettle files under one folder as a service: a console, a JSON API and Carte's."""
