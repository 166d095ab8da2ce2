"""What changed since an earlier run, in sentences, tables and charts."""
