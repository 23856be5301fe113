package io.dredge.benchmarks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** The flat XML documents of S3's protocol. */
final class Xml {
    private final String root;
    private final StringBuilder children = new StringBuilder();

    Xml(String root) {
        this.root = root;
    }

    /** The text of every element of that name. */
    static List<String> texts(byte[] document, String element) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        List<String> texts = new ArrayList<>();
        try {
            XMLStreamReader reader = factory.createXMLStreamReader(new ByteArrayInputStream(document));
            while (reader.hasNext()) {
                if (reader.next() == XMLStreamReader.START_ELEMENT
                        && reader.getLocalName().equals(element)) {
                    texts.add(reader.getElementText());
                }
            }
        } catch (XMLStreamException e) {
            throw new S3Error(400, "MalformedXML");
        }
        return texts;
    }

    /** Leaves out an element without a value. */
    Xml add(String element, @Nullable Object value) {
        if (value != null) {
            String text = value.toString().replace("&", "&amp;").replace("<", "&lt;");
            children.append('<').append(element).append('>').append(text);
            children.append("</").append(element).append('>');
        }
        return this;
    }

    Xml add(Xml child) {
        children.append(child);
        return this;
    }

    byte[] bytes() {
        return ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>" + this).getBytes(UTF_8);
    }

    @Override
    public String toString() {
        return "<" + root + ">" + children + "</" + root + ">";
    }
}
