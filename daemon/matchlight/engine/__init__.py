"""Turns a request into advice in one pass: screen the matches, plan parts, analyze, decode, verify and assemble.

Start at `session.py`.
"""
