"""Word vector tables, model files and their maths, independent of classes and queues."""
