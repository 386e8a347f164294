"""Profile pictures, which the media server processes and Cloudinary stores."""
