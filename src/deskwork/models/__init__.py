"""Language models behind one small interface, and the local models that embed and rank."""
