"""Trained models: the network, the perceptron, model files and the shipped weights."""
