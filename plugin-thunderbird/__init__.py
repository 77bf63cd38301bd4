"""The Thunderbird extension's files, installed as package data."""
