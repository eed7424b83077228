// A browser sends only the names of a folder's files, and a server takes only so many at once.
// So the folder goes as one file, with a list of its files' paths and sizes.

const chooser = document.getElementById("chosen-folder");

function pack() {
  const isHidden = (file) => file.webkitRelativePath.split("/").slice(1).some((part) => part.startsWith("."));
  const files = [...chooser.files].filter((file) => !isHidden(file));
  const packed = new DataTransfer();
  if (files.length) packed.items.add(new File(files, "folder"));
  const { folder, folder_paths: paths } = chooser.form.elements;
  folder.files = packed.files;
  paths.value = JSON.stringify(files.map((file) => [file.webkitRelativePath, file.size]));
}

chooser.addEventListener("change", pack);
pack(); // A browser may restore the choice after Back.
