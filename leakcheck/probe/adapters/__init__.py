"""What is known of each library's calls. The rest are measured."""
