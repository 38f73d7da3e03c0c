select parcel_id, order_id, postage_cents
from {{ source('depot', 'parcels') }}
