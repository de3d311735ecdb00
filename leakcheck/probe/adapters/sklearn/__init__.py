"""scikit-learn, and every library that follows its protocol."""
