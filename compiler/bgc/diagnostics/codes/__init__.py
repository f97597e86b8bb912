"""Every diagnostic code, one module for each stage that reports them. Codes never change."""
