"""Wichard, Cammann, Stephan and Tolxdorff, 2008: the ensemble tournament."""
