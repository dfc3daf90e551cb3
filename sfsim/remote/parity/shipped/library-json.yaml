probes:
  generator-values:
    documented: the generator writes a value of each type
    source: Apex Reference Guide, "JSONGenerator Class"
    apex: |
      JSONGenerator it = JSON.createGenerator(false);
      it.writeStartArray();
      it.writeNull(); it.writeBlob(Blob.valueOf('abc')); it.writeBoolean(true); it.writeId('001000000000001AAA');
      it.writeDate(Date.newInstance(2027, 1, 2)); it.writeDateTime(Datetime.newInstanceGmt(2027, 1, 2, 3, 4, 5)); it.writeTime(Time.newInstance(3, 4, 5, 6));
      it.writeNumber(1.50); it.writeNumber((Double) 2.5); it.writeNumber(3); it.writeNumber(4000000000L);
      it.writeEndArray();
      System.debug(it.isClosed());
      it.close();
      System.debug(it.isClosed());
      System.debug(it.getAsString());
    output: |
      false
      true
      [null,"YWJj",true,"001000000000001AAA","2027-01-02","2027-01-02T03:04:05.000Z","03:04:05.006Z",1.50,2.5,3,4000000000]
  generator-fields:
    documented: the generator writes a field of each type
    source: Apex Reference Guide, "JSONGenerator Class"
    apex: |
      JSONGenerator it = JSON.createGenerator(false);
      it.writeStartObject();
      it.writeNullField('a'); it.writeBlobField('b', Blob.valueOf('abc')); it.writeBooleanField('c', false); it.writeIdField('d', '001000000000001AAA');
      it.writeDateField('e', Date.newInstance(2027, 1, 2)); it.writeDateTimeField('f', Datetime.newInstanceGmt(2027, 1, 2)); it.writeTimeField('g', Time.newInstance(3, 4, 5, 6));
      it.writeNumberField('h', 1.50); it.writeNumberField('i', (Double) 2.5); it.writeNumberField('j', 4000000000L);
      it.writeObjectField('k', new List<Integer>{1}); it.writeStringField('l', 'text');
      it.writeEndObject();
      System.debug(it.getAsString());
    output: '{"a":null,"b":"YWJj","c":false,"d":"001000000000001AAA","e":"2027-01-02","f":"2027-01-02T00:00:00.000Z","g":"03:04:05.006Z","h":1.50,"i":2.5,"j":4000000000,"k":[1],"l":"text"}'
  parser-values:
    documented: the parser reads a token as each type
    source: Apex Reference Guide, "JSONParser Class"
    apex: |
      JSONParser it = JSON.createParser('["YWJj", true, "2027-01-02", "2027-01-02T03:04:05.000Z", "03:04:05.006Z", 2.5, "001000000000001AAA", 3, 4000000000, [1, 2]]');
      it.nextToken();
      it.nextToken(); System.debug(it.getBlobValue().toString());
      it.nextToken(); System.debug(it.getBooleanValue());
      it.nextToken(); System.debug(String.valueOf(it.getDateValue()));
      it.nextToken(); System.debug(it.getDatetimeValue());
      it.nextToken(); System.debug(it.getTimeValue());
      it.nextToken(); System.debug(it.getDoubleValue());
      it.nextToken(); System.debug(it.getIdValue());
      it.nextToken(); System.debug(it.getIntegerValue());
      it.nextToken(); System.debug(it.getLongValue());
      it.nextToken(); System.debug(it.readValueAsStrict(List<Integer>.class));
    output: |
      abc
      true
      2027-01-02
      2027-01-02 03:04:05
      03:04:05.006Z
      2.5
      001000000000001AAA
      3
      4000000000
      (1, 2)
  parser-clears:
    documented: a cleared token is no longer current, and is remembered
    source: Apex Reference Guide, "JSONParser Class"
    apex: |
      JSONParser it = JSON.createParser('[]');
      it.nextToken();
      System.debug(new List<Object>{it.hasCurrentToken(), it.getCurrentToken()});
      it.clearCurrentToken();
      System.debug(new List<Object>{it.hasCurrentToken(), it.getCurrentToken(), it.getLastClearedToken()});
    output: |
      (true, START_ARRAY)
      (false, null, START_ARRAY)
  pretty-without-nulls:
    documented: serializePretty leaves out an object's nulls if asked
    source: Apex Reference Guide, "JSON Class"
    apex: |
      class Pair { public Integer kept = 1; public Integer blank; }
      System.debug(new List<Object>{JSON.serializePretty(new Pair(), true).deleteWhitespace(), JSON.serializePretty(new Pair(), false).contains('blank')});
    output: ({"kept":1}, true)
