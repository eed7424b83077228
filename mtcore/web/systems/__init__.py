"""Pages and routes that train models, add pretrained ones, and run them."""
