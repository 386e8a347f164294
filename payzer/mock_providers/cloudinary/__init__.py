"""A mock of Cloudinary's Upload API, and of the CDN that serves the images."""
