"""Users' files as text, tables, workbooks and XML, within limits. It knows no Django."""
