"""Seeded filler text, varied enough that no two pieces look like duplicates."""

import itertools
import random

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = [first + second for first, second in itertools.product(SYLLABLES, repeat=2)]


def sentence(seed: str) -> str:
    return " ".join(random.Random(seed).choices(WORDS, k=14)).capitalize() + "."


def description(name: str) -> str:
    return f"{sentence(name)} Use when asked about {name}."


def section(title: str, size: int) -> str:
    """A heading and a list, of about `size` bytes."""
    lines = (f"- {sentence(f'{title} {number}')}" for number in range(size // len(f"- {sentence(title)}\n")))
    return "\n".join([f"## {title}", "", *lines])
