FROM quay.io/astronomer/astro-runtime:11.3.0
