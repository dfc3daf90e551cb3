jobs:
  Account scoring: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Account, Description]}
  Territory sync: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Account, Site]}
  Contact enrichment: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Contact, Title]}
  Lead scoring: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Lead, Description]}
  Lead routing: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Lead, Title]}
  Price refresh: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Product2, Description]}
  Case ageing: {expression: '0 0 0 * * ?', class: NightlyUpdate, args: [Case, Description]}
  Score export: {expression: '0 15 0 * * ?', class: NightlyExport, args: [Account, Description]}
  Price export: {expression: '0 15 0 * * ?', class: NightlyExport, args: [Product2, Description]}
  ERP account sync: {expression: '0 0 1 * * ?', class: NightlyUpdate, args: [Account, AccountNumber]}
  Consent sync: {expression: '0 0 1 * * ?', class: NightlyUpdate, args: [Contact, Department]}
  Lead cleanup: {expression: '0 0 1 * * ?', class: NightlyUpdate, args: [Lead, City]}
  Stock sync: {expression: '0 0 1 * * ?', class: NightlyUpdate, args: [Product2, ProductCode]}
  Case escalation: {expression: '0 0 1 * * ?', class: NightlyUpdate, args: [Case, SuppliedName]}
  Case export: {expression: '0 0 1 * * ?', class: NightlyExport, args: [Case, Description]}
  Lead export: {expression: '0 0 1 ? * MON-FRI', class: NightlyExport, args: [Lead, Description]}
  Billing address check: {expression: '0 0 2 * * ?', class: NightlyUpdate, args: [Account, BillingCity]}
  Mailing address check: {expression: '0 0 2 * * ?', class: NightlyUpdate, args: [Contact, MailingCity]}
  Warehouse export: {expression: '0 30 2 * * ?', class: NightlyExport, args: [Account, AccountNumber]}
  Survey invitations: {expression: '0 30 2 ? * TUE-SAT', class: NightlyUpdate, args: [Case, SuppliedCompany]}
  Weekly lead review: {expression: '0 0 1 ? * MON', class: NightlyUpdate, args: [Lead, Street]}
  Weekly contact review: {expression: '0 0 2 ? * SUN', class: NightlyUpdate, args: [Contact, Description]}
  Weekly catalogue export: {expression: '0 0 3 ? * FRI', class: NightlyExport, args: [Product2, ProductCode]}
  Month-end close: {expression: '0 0 1 L * ?', class: NightlyUpdate, args: [Account, ShippingCity]}
  Monthly statements: {expression: '0 0 0 1 * ?', class: NightlyUpdate, args: [Contact, OtherCity]}
