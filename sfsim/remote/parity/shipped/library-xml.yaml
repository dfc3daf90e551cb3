probes:
  node-family:
    documented: a node's type, parent and children
    source: Apex Reference Guide, "XmlNode Class"
    apex: |
      Dom.Document doc = new Dom.Document();
      doc.load('<r xmlns="urn:r">text<a/><b/></r>');
      Dom.XmlNode root = doc.getRootElement(), a = root.getChildElements()[0];
      System.debug(new List<Object>{root.getNodeType(), root.getChildren()[0].getNodeType(), root.addCommentNode('note').getNodeType()});
      System.debug(new List<Object>{root.getNamespace(), a.getParent().getName(), root.getChildren().size(), root.removeChild(a), root.getChildElements()[0].getName()});
    output: |
      (ELEMENT, TEXT, COMMENT)
      (urn:r, r, 4, true, b)
  node-attributes:
    documented: a node's attributes and prefixes
    source: Apex Reference Guide, "XmlNode Class"
    apex: |
      Dom.XmlNode root = new Dom.Document().createRootElement('r', null, null);
      root.setNamespace('p', 'urn:p');
      root.setAttributeNs('key', 'value', 'urn:p', null);
      System.debug(new List<Object>{root.getNamespaceFor('p'), root.getPrefixFor('urn:p'), root.getAttributeCount(), root.getAttributeKeyAt(0), root.getAttributeKeyNsAt(0)});
      System.debug(new List<Object>{root.removeAttribute('key', 'urn:p'), root.removeAttribute('key', 'urn:p'), root.getAttributeCount()});
    output: |
      (urn:p, p, 1, key, urn:p)
      (true, false, 0)
  writer:
    documented: the writer's namespaces, comments, CDATA and instructions
    source: Apex Reference Guide, "XmlStreamWriter Class"
    apex: |
      XmlStreamWriter it = new XmlStreamWriter();
      it.writeProcessingInstruction('target', 'data');
      it.setDefaultNamespace('urn:r');
      it.writeStartElement(null, 'r', null);
      it.writeDefaultNamespace('urn:r');
      it.writeComment('note'); it.writeCData('1 < 2');
      it.writeEndElement();
      System.debug(it.getXmlString());
      it.close();
    output: '<?target data?><r xmlns="urn:r"><!--note--><![CDATA[1 < 2]]></r>'
  reader:
    documented: the reader tells the kinds of event apart, and reads attributes by position
    source: Apex Reference Guide, "XmlStreamReader Class Class"
    apex: |
      XmlStreamReader it = new XmlStreamReader('<?target data?><p:r xmlns:p="urn:p" p:a="1" b="2"> <x/></p:r>');
      it.next();
      System.debug(new List<Object>{it.getPITarget(), it.getPIData()});
      it.nextTag();
      System.debug(new List<Object>{it.isStartElement(), it.isEndElement(), it.hasName(), it.hasText(), it.getPrefix(), it.getNamespace(), it.getAttributeCount()});
      System.debug(new List<Object>{it.getAttributeLocalName(0), it.getAttributeValueAt(0), it.getAttributePrefix(0), it.getAttributeNamespace(0), it.getAttributeNamespace(1)});
      it.next();
      System.debug(new List<Object>{it.isWhitespace(), it.hasText(), it.hasName()});
      it.nextTag(); it.nextTag();
      System.debug(new List<Object>{it.isEndElement(), it.getLocalName()});
    output: |
      (target, data)
      (true, false, true, false, p, urn:p, 2)
      (a, 1, p, urn:p, null)
      (true, true, false)
      (true, x)
