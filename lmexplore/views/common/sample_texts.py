"""The texts that the explorer and a playground offer under "Try"."""

EXAMPLES = {
    "Code": "def area(r):\n\tif r < 0:  return None\n    return 3.14159 * r**2",
    "Numbers": "1234567 + 89 = 1234656, or 1,234,656",
    "Emoji": "👍 👍🏽 👨‍👩‍👧 🇰🇪 é e\u0301",
    "Arabic": "مرحبا بالعالم",
    "Hindi": "नमस्ते दुनिया",
    "Japanese": "こんにちは、世界",
}
