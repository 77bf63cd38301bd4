"""The papers' experiments."""

from __future__ import annotations

from iqe.daemon.commands.base import Group

commands = Group()
