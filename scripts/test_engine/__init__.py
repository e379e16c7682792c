"""Test servers that speak the MySQL protocol: the embedded Databend, and a stand-in for StarRocks."""
