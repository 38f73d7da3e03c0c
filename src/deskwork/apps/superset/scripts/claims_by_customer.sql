SELECT c.customer, $count AS shipments, COALESCE(SUM(k.amount), 0) AS claimed
FROM customers c
LEFT JOIN shipments s ON s.customer_id = c.customer_id
LEFT JOIN claims k ON k.shipment_id = s.shipment_id
WHERE c.segment = '$segment'
GROUP BY c.customer_id, c.customer
