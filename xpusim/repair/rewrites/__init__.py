"""Other ways to compute a node, in OpenVINO's operators, whatever the format of the file."""
