create table customers (customer_id INTEGER, customer TEXT, segment TEXT);
create table claims (claim_id INTEGER, shipment_id INTEGER, amount REAL);
create table shipments (
    shipment_id INTEGER,
    shipped_at DATETIME,
    customer_id INTEGER,
    region TEXT,
    depot TEXT,
    service TEXT,
    status TEXT,
    weight_kg REAL,
    price REAL,
    discount REAL,
    promised_days INTEGER,
    transit_days INTEGER
);
