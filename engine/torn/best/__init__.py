"""`--method best`: a cheap search for partners, and clusters that grow by every seam they close."""
