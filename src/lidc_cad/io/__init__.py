"""Reading and writing images, masks, sheets and tables, with no knowledge of any data set.

For a scan and the masks drawn on it, start from `images.read_image` and `masks.read_masks`.
Positions are millimetres in DICOM's patient axes: towards the left, the back and the head.
Arrays are indexed by slice, row and column.
"""
