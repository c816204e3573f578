"""Readers that turn XML, pylidc, DICOM, sheets and the bundle into plain records."""
