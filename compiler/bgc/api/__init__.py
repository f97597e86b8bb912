"""What `import bgc` offers."""
