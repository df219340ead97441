"""What the explorer draws: the entities around a focus, as far as the user has expanded them."""
