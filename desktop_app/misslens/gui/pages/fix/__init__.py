"""The Fix page: what would catch it, and at what price?"""
