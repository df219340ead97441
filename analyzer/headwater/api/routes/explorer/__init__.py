"""The routes that only the explorer calls. They change with its pages."""
