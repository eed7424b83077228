"""What `import evalsite` gives. None of it needs Django's settings."""
