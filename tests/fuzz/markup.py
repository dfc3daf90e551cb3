"""Damage to metadata XML. Most of it leaves the file well-formed, so that it reaches the readers."""

from collections import defaultdict
from copy import deepcopy

from fuzz.mutation import AWKWARD, mutated
from lxml import etree

ODD_VALUES = ["", " ", "0", "-1", "1.5", "1e999", "NaN", "9" * 30, "true", "null", "Id", "*", "a.b.c", "__c"]
ODD_VALUES += ["9999-12-31", "0001-01-01T00:00:00Z", "{!a}", "$", "__", "a__b__c__c", "x" * 300]
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_DONORS_A_TAG = 300


def parsed(data):
    """None if it is not XML."""
    try:
        return etree.fromstring(data, etree.XMLParser(remove_comments=True, resolve_entities=False))
    except etree.XMLSyntaxError:
        return None


class Markup:
    """It takes what it puts in from the samples, so that a changed value is often a valid one."""

    def __init__(self, samples):
        self._by_tag = defaultdict(dict)
        for root in (root for root in map(parsed, samples) if root is not None):
            for each in root.iter("*"):
                if len(donors := self._by_tag[each.tag]) < _DONORS_A_TAG:
                    donors[len(donors) if len(each) else each.text] = each
        self._tags = sorted(self._by_tag)

    def damaged(self, chance, data):
        if (root := parsed(data)) is None or chance.random() < 0.04:
            return damaged_text(chance, data)
        for _ in range(chance.choice([1, 1, 2, 3, 6])):
            if elements := list(root.iter("*"))[1:]:
                self._damage(chance, chance.choice(elements), elements)
        return etree.tostring(root)

    def _damage(self, chance, element, elements):
        parent, neighbour = element.getparent(), chance.choice(elements)
        match chance.choice(["drop", "drop", "donor", "donor", "odd", "odd", "words", "neighbour", "shape"]):
            case "drop":
                parent.remove(element)
            case "donor":
                parent.replace(element, self._donor(chance, element.tag))
            case "odd":
                element[:], element.text = [], chance.choice(ODD_VALUES)
            case "words":
                text = mutated(chance, element.text or "", [neighbour.text or "", *ODD_VALUES[:9]])
                element.text = "".join(each for each in text if each.isprintable() or each in "\n\t\xa0")
            case "neighbour":
                element.text = neighbour.text
            case "shape":
                self._reshape(chance, element)

    def _reshape(self, chance, element):
        match chance.choice(["repeat", "repeat", "add", "nest", "rename", "nil"]):
            case "repeat":
                element.addnext(deepcopy(element))
            case "add":  # a child that this kind of element has elsewhere
                element.getparent().extend(self._donor(chance, element.getparent().tag)[:3])
            case "nest":
                element.append(self._donor(chance, chance.choice(self._tags)))
            case "rename":
                element.tag = chance.choice(self._tags)
            case "nil":
                element.set(_NIL, "true")

    def _donor(self, chance, tag):
        donors = self._by_tag.get(tag) or self._by_tag[chance.choice(self._tags)]
        return deepcopy(chance.choice(list(donors.values())))


def damaged_text(chance, data):
    """The bytes of any text file, with a few words changed, cut short, or in another encoding."""
    text = data.decode(errors="replace")
    changed = mutated(chance, text, [text, *AWKWARD]).encode(errors="surrogatepass")
    return chance.choice(
        [*[changed] * 6, data[: chance.randrange(len(data) + 1)], text.encode("utf-16"), b""]
    )
