description: A few records of each object that the night's jobs work on.

objects:
  - object: Account
    name: customers
    count: 20
    fields:
      Name: Customer {n}

  - object: Contact
    fields:
      AccountId: {lookup: customers, per_parent: 1}
      LastName: Buyer {n}

  - object: Lead
    count: 30
    fields:
      LastName: Visitor {n}
      Company: Prospect {n}

  - object: Product2
    count: 10
    fields:
      Name: Product {n}

  - object: Case
    count: 20
    fields:
      Subject: Question {n}
