"""Parsing of untrusted XML."""

from lxml import etree

from vectutor.errors import FileFormatError


def parse_xml(file_name: str, content: bytes) -> etree._Element:
    """Return the root element, without namespaces. No entity is resolved and no DTD is loaded."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise FileFormatError(
            f"{file_name} is not valid XML ({error.msg}). Export it again."
        ) from error
    for element in root.iter():
        if not isinstance(element.tag, str):
            raise FileFormatError(f"{file_name} uses the XML entity {element.text}. Remove it.")
        element.tag = element.tag.rpartition("}")[2]
    return root
