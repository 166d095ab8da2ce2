"""Why was each case missed?"""
