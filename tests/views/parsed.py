"""HTML as a tree that tests can ask questions of."""

from html.parser import HTMLParser

_VOID = {"br", "hr", "input", "link", "meta", "img"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def __getitem__(self, name):
        return self.attributes[name]

    @property
    def raw_text(self):
        parts = (c if isinstance(c, str) else c.raw_text for c in self.children)
        return "" if self.tag in ("style", "script") else "".join(parts)

    @property
    def text(self):
        return " ".join(self.raw_text.split())

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, selector):
        """Takes `tag`, `.class`, `tag.class` or `#id`."""
        if selector.startswith("#"):
            return [e for e in self.walk() if e.attributes.get("id") == selector[1:]]
        tag, *classes = selector.split(".")
        return [
            e
            for e in self.walk()
            if tag in ("", e.tag) and set(classes) <= set(e.attributes.get("class", "").split())
        ]

    def one(self, selector):
        [found] = self.all(selector)
        return found

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def rows(self):
        return [[c.text for c in row.walk() if c.tag in ("th", "td")] for row in self.all("tr")]

    def source_of(self, words):
        """The panel that a click on these words opens."""
        link = next(claim for claim in self.all("a.claim") if claim.text == words)
        return self.one(link["href"])


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document", ())]

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, attrs))
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert tag in _VOID or self.open.pop().tag == tag, f"</{tag}> closes another element"

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(str(html))
    [document] = parser.open
    return document
