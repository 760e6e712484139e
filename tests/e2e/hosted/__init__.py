"""Strict loopback stand-ins for the hosted fine-tuning services."""

from .openai import Azure, OpenAI
from .server import DROP, Reply, failure
from .together import Together

__all__ = ["DROP", "Azure", "OpenAI", "Reply", "Together", "failure"]
