"""Reading an exported report as its reader would."""

from collections import defaultdict
from html.parser import HTMLParser


class Report(HTMLParser):
    """`sections` holds the text of each, by id, with table cells set off by bars."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.sections, self.section = set(), [], defaultdict(str), ""
        self.feed(path.read_text(encoding="utf-8"))
        self.sections = {name: " ".join(text.split()) for name, text in self.sections.items()}
        self.text = " ".join(self.sections.values())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href") and value[0] != "#"]
        self.section = dict(attrs)["id"] if tag == "section" else self.section
        self.sections[self.section] += "|" * (tag == "td")

    def handle_data(self, data):
        self.sections[self.section] += data
