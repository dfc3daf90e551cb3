probes:
  reading-document:
    documented: reading a document
    source: Apex Reference Guide, "Document Class" and "XmlNode Class"
    apex: |
      Dom.Document doc = new Dom.Document();
      doc.load('<r xmlns:a="urn:a" xmlns:c="urn:c" a:b="c:d"><a:x>1 &amp; 2</a:x><x/></r>');
      Dom.XmlNode root = doc.getRootElement();
      System.debug(root.getChildElement('x', 'urn:a').getText() + '|' + root.getChildElement('x', null).getText() + '|' + root.getChildElement('y', null));
      System.debug(root.getAttribute('b', 'urn:a') + ' ' + root.getAttributeValue('b', 'urn:a') + ' ' + root.getAttributeValueNs('b', 'urn:a'));
      doc.load('<r>');
    output: |
      1 & 2||null
      c:d d urn:c
      ! System.XmlException: Failed to parse XML due to: ...
  building-document:
    assumed: building a document
    apex: |
      Dom.Document doc = new Dom.Document();
      Dom.XmlNode root = doc.createRootElement('r', 'urn:a', 'a');
      root.setAttribute('k', '"');
      Dom.XmlNode first = root.addChildElement('x', 'urn:a', null);
      first.addTextNode('<&');
      root.insertBefore(root.addChildElement('y', null, null), first);
      System.debug(doc.toXmlString());
    output: '<?xml version="1.0" encoding="UTF-8"?><a:r k="&quot;" xmlns:a="urn:a"><y /><a:x>&lt;&amp;</a:x></a:r>'
  no-entity-expanded-no:
    assumed: no entity is expanded, and no file is read
    only_in_sfsim: it shows what sfsim lacks
    apex: new Dom.Document().load('<!DOCTYPE r [<!ENTITY e SYSTEM "secret.txt">]><r>&e;</r>');
    output: '! unsupported: XML with a DOCTYPE'
  stream-reader-breaks-text:
    assumed: the stream reader breaks text at entities, unless it coalesces
    apex: |
      for (Boolean coalesces : new List<Boolean>{false, true}) {
          XmlStreamReader reader = new XmlStreamReader('<r k="v">a&amp;b</r>');
          reader.setCoalescing(coalesces);
          List<String> seen = new List<String>();
          while (reader.hasNext()) {
              reader.next();
              if (reader.getEventType() == XmlTag.START_ELEMENT) { seen.add(reader.getLocalName() + reader.getAttributeValue(null, 'k')); }
              if (reader.isCharacters()) { seen.add(reader.getText()); }
          }
          System.debug(seen);
      }
    output: |
      (rv, a, &, b)
      (rv, a&b)
  stream-writer-closes-what:
    documented: the stream writer closes what is open
    source: Apex Reference Guide, "XmlStreamWriter Class"
    apex: |
      XmlStreamWriter writer = new XmlStreamWriter();
      writer.writeStartDocument(null, '1.0');
      writer.writeStartElement('m', 'r', 'urn:m');
      writer.writeNamespace('m', 'urn:m');
      writer.writeEmptyElement(null, 'e', null);
      writer.writeAttribute(null, null, 'k', '<');
      writer.writeCharacters('a&b');
      writer.writeEndDocument();
      System.debug(writer.getXmlString());
    output: '<?xml version="1.0"?><m:r xmlns:m="urn:m"><e k="&lt;"/>a&amp;b</m:r>'
