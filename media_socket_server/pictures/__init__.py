"""Converts uploads to avatars and stores them at Cloudinary."""
