"""Zinovev, Duo, Raicu, Furst and Armato, J Digit Imaging 25:423, 2012: the belief decision tree."""
