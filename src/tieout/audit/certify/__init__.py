"""The executive report: results become samples, samples a verdict, and the verdict pages."""
