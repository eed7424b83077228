"""What every part of the site uses. It imports nothing from the other parts."""
